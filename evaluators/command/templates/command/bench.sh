# A stand-in for your program: a bowl whose bottom is at 6 and 96.
echo $((($1 - 6) * ($1 - 6) + ($2 - 96) * ($2 - 96) / 64))
