# The compiler does not report what .incbin reads.
$(BUILD)/src/output/html/page.o: src/output/html/html.css
$(BUILD)/src/output/plan/shell.o: $(wildcard src/output/plan/shell/*.sh)
