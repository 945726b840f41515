/* SPDX-License-Identifier: GPL-2.0-only */
/* The ids of the blind spots that a comparison acts on. Saved reports hold them. */
#ifndef CORENOISE_DIAGNOSIS_BLIND_SPOTS_H
#define CORENOISE_DIAGNOSIS_BLIND_SPOTS_H

#define BLIND_FIRMWARE "firmware"
#define BLIND_MISSING_EVENTS "missing-events"
#define BLIND_WORK_NOT_SEEN "work-not-seen"

#endif
