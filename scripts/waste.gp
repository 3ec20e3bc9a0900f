# From draw.gp: `t`, and the size of the largest `heap`.
height = words(shown) < 4 ? 210 : 110 + 28 * words(shown)
load 'scripts/style.gp'
array parts[5] = ['payload', 'alignment', 'other overhead', 'holes', 'unused end']
array shades[5] = ['#d4d9de', '#222222', '#ddaa33', '#bb5566', '#004488']
before(part) = (sum [p = 1:part - 1] column(p + 2)) / unit(heap)
set title 'The heap at the peak of ' . trace[t]
set xlabel unit_name(heap)
set xrange [0:1.02 * heap / unit(heap)]
set yrange [words(shown) - 0.4:-0.6]
set ytics scale 0
set grid noytics
plot for [part = 1:5] data using (0):0:(before(part)):(before(part + 1)):($0 - 0.36):($0 + 0.36):\
         yticlabels(allocator[int($1)] . ($2 == 1 ? ' (inferred)' : '')) \
         with boxxyerror fillstyle solid noborder linecolor rgb shades[part] title parts[part]
