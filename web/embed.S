/* The dashboard's files, each as a NUL-ended string, for server/http/dashboard.c. */
        .macro embed symbol, file
        .globl \symbol
\symbol:
        .incbin "\file"
        .byte 0
        .endm

        .section .rodata
        embed web_index_html, web/index.html
        embed web_icon_svg, web/icon.svg
        embed web_app_js, app.js
        embed web_app_css, app.css
        embed web_accuracy_json, docs/accuracy.json

        .section .note.GNU-stack, "", %progbits
