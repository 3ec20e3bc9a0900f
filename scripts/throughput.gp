load 'scripts/rows.gp'
set title 'Throughput on each trace'
set xlabel 'thousands of ops a second (log scale)'
set logscale x
set xrange [*<10000:100000<*]
set format x '%.0f'
floor = 10000; mark_title = 'libc, timed in turn'
load 'scripts/per-trace.gp'
