/* Users' text, made safe for each language that we write. All but html include the quotes. */
#ifndef DRIVER_BASE_QUOTE_H
#define DRIVER_BASE_QUOTE_H

const char *quote_shell(const char *text);
const char *quote_c(const char *text);
const char *quote_json(const char *text); /* null for NULL */
const char *quote_csv(const char *text);
const char *quote_html(const char *text);
const char *quote_gnuplot(const char *text);

#endif
