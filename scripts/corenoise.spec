# "make rpm" builds this from the archive that "make dist" leaves in build/.
%{!?_unitdir: %global _unitdir %{_prefix}/lib/systemd/system}
%bcond_without cpupower
%bcond_without tracecmd

Name:           corenoise
Version:        0.1.0
Release:        1%{?dist}
Summary:        Find what interrupts a CPU core, who causes it and what to change
License:        GPL-2.0-only
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(libarchive)
BuildRequires:  pkgconfig(zlib)
BuildRequires:  pkgconfig(libcjson)
BuildRequires:  pkgconfig(libtraceevent)
BuildRequires:  pkgconfig(libtracefs) >= 1.2.5
%if %{with cpupower}
BuildRequires:  kernel-tools-libs-devel
%endif
%if %{with tracecmd}
BuildRequires:  pkgconfig(libtracecmd) >= 1.3
%endif

%description
corenoise watches the cores of a latency-sensitive application through the
kernel's tracepoints, without displacing it. For each interruption it names
the origin, the setting that allowed it, and the fix. It gives the same report
from a saved capture, a sosreport or a trace, and checks budgets in CI.

%prep
%setup -q

%build
%{?set_build_flags}
%make_build WERROR=

# The units stay disabled: arming sends every core IPIs.
%install
%make_install PREFIX=%{_prefix} UNITDIR=%{_unitdir}

%files
%license LICENSE
%{_bindir}/corenoise
%{_mandir}/man?/corenoise*
%{_datadir}/corenoise
%{_unitdir}/corenoise-*
%{_datadir}/bash-completion/completions/corenoise
%{_datadir}/zsh/site-functions/_corenoise
