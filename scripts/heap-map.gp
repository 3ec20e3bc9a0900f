# From draw.gp: trace `t`, allocator `a`, `ops`, the size of the `heap`, and the `timeline` file. The
# data is `rows` runs of `columns` bytes, each the percentage of payload, or 255 beyond the break.
height = 440
load 'scripts/style.gp'
set title 'Heap map of ' . allocator[a] . ' on ' . trace[t]
set xlabel 'ops done'
set ylabel 'address in the heap (' . unit_name(heap) . ')'
set cblabel 'payload (% of the addresses)'
top = heap / unit(heap)
set xrange [0.5:ops + 0.5]
set yrange [0:1.1 * top]
set cbrange [0:101]
set format x '%.0f'
if (ops < 20) { set xtics 1 }
# Values above the range take its last colour. A `using` expression would be many times slower.
set palette defined (0 '#fdf3d8', 100.5 colour(a), 100.5 'white', 101 'white')
unset grid
set key inside top left
set datafile missing NaN
plot 'data/' . stem . '.bin' binary array = (columns, rows) format = '%uchar' \
         dx = 1. * ops / columns dy = top / rows origin = (0.5 + 0.5 * ops / columns, 0.5 * top / rows) \
         with image notitle, \
     timeline using ($1 == a ? $2 + 0.5 : NaN):($4 / unit(heap)) with fsteps linewidth 1.5 \
         linecolor 'black' title 'the break'
