#include "driver/base/quote.h"

#include "driver/base/text.h"

#include <string.h>

/* Wraps `text` in `quote`, with special[i] replaced by escapes[i]. */
static const char *escaped(const char *text, const char *quote, const char *special,
                           const char *const escapes[]) {
    struct text result;
    FILE *out = text_open(&result);
    fputs(quote, out);
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            fputs(escapes[found - special], out);
        else
            fputc(*text, out);
    }
    fputs(quote, out);
    return text_close(&result);
}

const char *quote_shell(const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@";
    if (*text && !text[strspn(text, plain)])
        return text;
    return escaped(text, "'", "'", (const char *const[]){"'\\''"});
}

const char *quote_c(const char *text) {
    return escaped(text, "\"", "\"\\\n\r\t",
                   (const char *const[]){"\\\"", "\\\\", "\\n", "\\r", "\\t"});
}

const char *quote_json(const char *text) {
    return text ? quote_c(printable_lines(text)) : "null";
}

const char *quote_csv(const char *text) {
    text = printable(text);
    /* A spreadsheet would run a cell that starts like a formula. */
    char first = text[strspn(text, " ")];
    if (first && strchr("=+-@\t", first))
        text = format("'%s", text);
    return strpbrk(text, ",;\"\t") ? escaped(text, "\"", "\"", (const char *const[]){"\"\""})
                                   : text;
}

const char *quote_html(const char *text) {
    return escaped(printable_lines(text), "", "&<>\"'",
                   (const char *const[]){"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"});
}

/* In single quotes gnuplot expands neither backticks, macros nor backslashes. */
const char *quote_gnuplot(const char *text) {
    return escaped(printable(text), "'", "'\t", (const char *const[]){"''", " "});
}
