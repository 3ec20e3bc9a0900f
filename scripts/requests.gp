# From draw.gp: `t`, and the last doublings that occur, `last_size` and `last_life`.
height = 290
load 'scripts/style.gp'
power(n) = n >= 30 ? sprintf('%dG', 2 ** (n - 30)) : n >= 20 ? sprintf('%dM', 2 ** (n - 20)) : \
           n >= 10 ? sprintf('%dK', 2 ** (n - 10)) : sprintf('%d', 2 ** n)
array lasts[2] = [last_size, last_life]
array across[2] = ['request size (bytes)', 'lifetime (ops)']
array up[2] = ['requests', 'blocks']
set style fill solid noborder
set boxwidth 0.9
set grid noxtics
unset key
set tmargin 2.5
set multiplot layout 1, 2 title 'Requests in ' . trace[t]
do for [panel = 1:2] {
    set xlabel across[panel]
    set ylabel up[panel]
    set xrange [0:lasts[panel] + 1]
    set yrange [0:5<*]
    set xtics ('1' 0)
    set for [n = 0:lasts[panel] + 1:lasts[panel] / 8 + 1] xtics add (power(n) n)
    plot data every ::0::lasts[panel] using ($1 + 0.5):(column(panel + 1)) with boxes linecolor '#667788'
}
unset multiplot
