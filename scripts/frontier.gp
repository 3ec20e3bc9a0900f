height = 520
load 'scripts/style.gp'
stats data using 2 name 'SPEED' nooutput
stats data using 3 name 'SPACE' nooutput
stats data using 5 name 'BOUND' nooutput
set title 'Utilization against speed'
set xlabel "speed over libc's (geometric mean, log scale)"
set ylabel 'mean utilization (%)'
set logscale x
set xrange [(SPEED_min < 1 ? SPEED_min : 1) / 1.6:(SPEED_max > 1 ? SPEED_max : 1) * 1.6]
set xtics (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.5, 1, 2, 3, 5, 10, 30) format '%gx'
set yrange [SPACE_min > 5 ? SPACE_min - 5 : 0:102]
set arrow from 1, graph 0 to 1, graph 1 nohead dashtype 3 linecolor '#555555'
set label 'libc' at 1, graph 0.03 offset 0.6, 0 textcolor '#555555'
set datafile missing NaN
plot BOUND_max with lines linewidth 1.5 linecolor 'black' title 'bound', \
     data using 2:($4 == 1 ? $3 : NaN) smooth unique with lines dashtype 2 linewidth 1.5 linecolor '#777777' title 'frontier', \
     for [i = 1:words(shown)] data every ::i - 1::i - 1 using 2:3 with points pointtype shape(nth(i)) \
         pointsize 1.5 linewidth 2 linecolor rgb colour(nth(i)) title allocator[nth(i)]
