/* What is read from C source. */
#include "driver/compile/adapter.h"
#include "tests/unit/unit.h"

static bool has(const char *source, const char *phrase) {
    struct code code = read_code(source, NULL);
    return find_phrase(&code, phrase) != NULL;
}

static uint32_t line_defining(const char *source, const char *name) {
    struct code code = read_code(source, NULL);
    return find_function(&code, name) ? find_function(&code, name)->line : 0;
}

int main(void) {
    check(has("struct /* a */\n list_elem x;", "struct list_elem"),
          "code: comments and line ends part no phrase");
    check(!has("/* key */ // key \\\n key\n \"key \\\" key\" '\"' keys", "key"),
          "code: comments, strings and longer names hold none");
    check(has("char c = '\"'; key \"/*\" door", "key \"\" door"),
          "code: a quote or a slash in a literal starts nothing");
    check(has("# include \"a.h\"", "#include \"a.h\"") &&
              !has("#include \"b.h\"", "#include \"a.h\""),
          "code: a header's name counts");
    check(line_defining("int f(void);\nint g(void) { f(); }\nint\nf(void) {}", "f") == 4,
          "code: a definition is no prototype or call");
    check(line_defining("int f(a) int a; { return a; }", "f") == 1,
          "code: an old-style definition");
    check(line_defining("#define F f() {\nint f(void);\nint g(void) {}", "f") == 0,
          "code: a directive defines nothing");
    return 0;
}
