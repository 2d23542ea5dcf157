"""`peaks`: mode seeking on a nearest-neighbour density, with significance tests between modes.

1. `density`: a k-nearest-neighbour estimate at several scales.
2. `basins`: each point climbs to a denser neighbour, as in graph-based hill climbing (Koontz,
   Narendra and Fukunaga 1976), quick shift (Vedaldi and Soatto 2008) and density peaks (Rodriguez
   and Laio 2014).
3. `merging`: basins merge by the dip from peak to saddle, which is the persistence of ToMATo
   (Chazal, Guibas, Oudot and Skraba 2013), here in standard errors as in Density Peaks Advanced
   (d'Errico, Facco, Laio and Rodriguez 2021).
4. `cells`: clusters split where a projection has a valley, as in ISO-SPLIT (Magland and Barnett
   2015).
5. `boundaries`: a mixture model redraws the boundaries between clusters that touch.

`splitting` runs these steps. Their constants are in `swarmkit_apc.constants`.
"""
