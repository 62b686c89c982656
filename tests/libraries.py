"""The bundled rule files that pose no problem, and are only for `use`."""

LIBRARIES = {"grid", "sokoban_pack", "tsplib"}
