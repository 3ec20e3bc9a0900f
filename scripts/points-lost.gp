load 'scripts/rows.gp'
set title 'Points lost on each trace'
set xlabel 'percentage points of mean utilization'
set xrange [0:0.1<*]
floor = 0; mark_title = ''
load 'scripts/per-trace.gp'
