# A panel for each allocator, since the steps of several would hide each other.
across = words(shown) < 4 ? words(shown) : 4
down = (words(shown) + across - 1) / across
height = 50 + down * (across == 1 ? 380 : 250)
load 'scripts/style.gp'
stats data using ($2 <= 128 ? $3 : 0) nooutput
set xrange [0:128]
set yrange [0:STATS_max + 16]
set xtics 32
set ytics STATS_max > 320 ? 128 : 32
set xlabel 'request (bytes)'
set ylabel 'occupies (bytes)'
unset key
set multiplot layout down, across title 'What a request occupies'
do for [panel = 1:words(shown)] {
    set title allocator[nth(panel)]
    plot x with lines dashtype 2 linecolor '#777777', \
         data using ($1 == nth(panel) ? $2 : NaN):3 with fsteps linewidth 2 linecolor rgb colour(nth(panel))
}
unset multiplot
