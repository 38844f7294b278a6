# The work of the sort depends on the shuffle, and that on the kernel's entropy.
import random

cards = list(range(2000))
random.shuffle(cards)
print(cards[:5], sorted(cards)[0])
