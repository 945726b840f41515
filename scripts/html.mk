# The compiler does not report what .incbin reads.
$(BUILD)/src/output/html_page.o: src/output/html.css
