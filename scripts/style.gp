# The look that all pictures share. Each script sets `height` and loads this first.
# From draw.gp: `stem` names the data, `picture` the output, allocator[] and trace[] hold the names,
# and `shown` lists the numbers of the allocators that have something to show.
reset
width = 960
if (picture[strlen(picture) - 2:] eq 'png') {
    set terminal pngcairo size width, height noenhanced font 'sans,10' background 'white'
} else {
    set terminal svg size width, height noenhanced font 'sans-serif,13' background 'white'
}
set output picture
data = 'data/' . stem . '.tsv'

# Paul Tol's "muted" colours, which people with any common colour blindness can tell apart, and
# three of Okabe and Ito's. Each allocator has a shape of its own as well.
array colours[12] = ['#332288', '#cc6677', '#117733', '#e69f00', '#88ccee', '#882255', \
                     '#44aa99', '#999933', '#aa4499', '#0072b2', '#d55e00', '#777777']
array shapes[7] = [7, 5, 9, 13, 11, 6, 4]
colour(a) = colours[(a - 1) % 12 + 1]
shape(a) = shapes[(a - 1) % 7 + 1]
nth(i) = int(word(shown, i))

# The unit in which a number of bytes reads best.
unit(bytes) = bytes >= 2. ** 31 ? 2. ** 30 : bytes >= 2. ** 21 ? 2. ** 20 : bytes >= 4096 ? 1024. : 1.
unit_name(bytes) = bytes >= 2. ** 31 ? 'GiB' : bytes >= 2. ** 21 ? 'MiB' : bytes >= 4096 ? 'KiB' : 'bytes'

set border 3 linecolor '#555555'
set tics nomirror out scale 0.6
set grid back linetype 1 linecolor '#e6e6e6'
set key outside right top Left reverse samplen 2 spacing 1.2
