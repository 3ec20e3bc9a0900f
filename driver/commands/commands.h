/* One function for each command. Each returns the exit status. */
#ifndef DRIVER_COMMANDS_COMMANDS_H
#define DRIVER_COMMANDS_COMMANDS_H

#include "driver/options.h"

int command_score(const struct options *options);
int command_new(const struct options *options);
int command_debug(const struct options *options);
int command_explain(const struct options *options);
int command_report(const struct options *options);
int command_overhead(const struct options *options);
int command_generate(const struct options *options);
int command_record(const struct options *options);
int command_run(const struct options *options);
int command_grade(const struct options *options);

struct strings command_names(void);
void print_patterns(void);

#endif
