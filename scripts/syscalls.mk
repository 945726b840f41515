# The names of the system calls, from the target's own headers.
ALL_CPPFLAGS += -iquote $(BUILD)

$(BUILD)/src/trace/syscalls.o: $(BUILD)/syscall_list.h

$(BUILD)/syscall_list.h:
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) -dM -E -include sys/syscall.h -xc /dev/null | \
		sed -n 's/^.define SYS_\([a-z0-9_]*\) .*/SYSCALL(\1)/p' | sort >$@
