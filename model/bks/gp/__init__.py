"""The default method: a Gaussian process whose length scales come from kernel shaping.

`survey` runs the EM at a few rows, `training` fits the GP with the widths that it found, and `process` predicts.

Points are (d, n), in a Sample's coordinates. The kernel matrix K is approximated as ΦᵀΦ from a few of its rows, the
*pivots*, so that the GP is a sum of basis functions with standard normal weights. The *stretch* at a point is how much
wider than is typical its local kernel is, as a logarithm.
"""
