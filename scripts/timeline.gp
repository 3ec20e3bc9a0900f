# From draw.gp: `t`, `ops`, and the size of the largest `heap`.
height = words(shown) > 7 ? 160 + 26 * words(shown) : 340
load 'scripts/style.gp'
set title 'Live payload and heap size in ' . trace[t]
set xlabel 'ops done'
set ylabel unit_name(heap)
set xrange [0:ops]
set yrange [0:1.04 * heap / unit(heap)]
set format x '%.0f'
if (ops < 10) { set xtics 1 }
dashes(i) = (i - 1) / 6 + 1
set datafile missing NaN
plot data using ($1 == nth(1) ? $2 : NaN):($3 / unit(heap)) with fillsteps fillstyle solid noborder \
         linecolor '#d4d9de' title 'live payload', \
     for [i = 1:words(shown)] data using ($1 == nth(i) ? $2 : NaN):($4 / unit(heap)) with steps \
         linewidth 2 dashtype dashes(i) linecolor rgb colour(nth(i)) title allocator[nth(i)]
