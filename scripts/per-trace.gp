# A row for each trace: bars for a few allocators, points for many. The caller sets the titles, the
# range, `floor` (where bars start) and `mark_title` (for the tick in column 2, or '').
count = words(shown)
offset(i) = (i - (count + 1) / 2.) * 0.76 / count
set yrange [traces + 0.5:0.5]
set ytics scale 0
set grid noytics
set for [t = 2:traces:2] object t rectangle from graph 0, first t - 0.5 to graph 1, first t + 0.5 \
    behind fillcolor '#f4f4f4' fillstyle solid noborder
if (count <= 4 && floor == 0) {
    plot for [i = 1:count] data using (0):1:(0):(column(nth(i) + 2)):\
             ($1 + offset(i) - 0.36 / count):($1 + offset(i) + 0.36 / count) \
             with boxxyerror fillstyle solid noborder linecolor rgb colour(nth(i)) title allocator[nth(i)], \
         data using (valid(2) ? $2 : 0):($1 - 0.45):(0):(valid(2) ? 0.9 : 0) with vectors nohead \
             linewidth 2 linecolor 'black' title mark_title, \
         data using (floor):1:yticlabels(trace[int($1)]) with dots linecolor 'white' notitle
} else {
    plot for [i = 1:count] data using (column(nth(i) + 2)):($1 + offset(i)) \
             with points pointtype shape(nth(i)) pointsize 0.9 linecolor rgb colour(nth(i)) title allocator[nth(i)], \
         data using (valid(2) ? $2 : floor):($1 - 0.45):(0):(valid(2) ? 0.9 : 0) with vectors nohead \
             linewidth 2 linecolor 'black' title mark_title, \
         data using (valid(2) ? $2 : floor):1:yticlabels(trace[int($1)]) with dots linecolor 'black' notitle
}
