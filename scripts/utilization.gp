load 'scripts/rows.gp'
set title 'Utilization on each trace'
set xlabel 'peak payload over heap size (%)'
set xrange [0:101]
floor = 0; mark_title = 'bound'
load 'scripts/per-trace.gp'
