# Starts a picture that has a row for each trace. Cairo draws no more than 32767 pixels.
row_height = words(shown) <= 4 ? 12 + 8 * words(shown) : 42
height = 130 + traces * row_height
height = height < 150 + 26 * words(shown) ? 150 + 26 * words(shown) : height > 30000 ? 30000 : height
load 'scripts/style.gp'
