"""The bundled rule files that pose no problem, and are only for `use`."""

LIBRARIES = {"edge_list", "grid", "sokoban_pack", "tsplib"}
