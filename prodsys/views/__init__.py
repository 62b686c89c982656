"""Results, states and traces as text, pictures and pages."""

# The views with which results display themselves, in a terminal and in Jupyter. See `prodsys.display`.
DISPLAYS = {
    "artist": "prodsys.views.artist:artist_for",
    "state svg": "prodsys.views.picture.notebook:state_svg",
    "result lines": "prodsys.views.results:solve_lines",
    "result html": "prodsys.views.picture.notebook:result_html",
    "tree lines": "prodsys.views.solution_tree:tree_lines",
    "proof lines": "prodsys.views.proofs:proof_lines",
    "proof svg": "prodsys.views.picture.proof:proof_svg",
    "trace lines": "prodsys.views.trace.lines:trace_lines",
    "trace html": "prodsys.views.picture.notebook:trace_html",
    "marking lines": "prodsys.views.marks:marking_lines",
    "comparison lines": "prodsys.views.comparison:comparison_lines",
    "comparison html": "prodsys.views.comparison:comparison_html",
    "comparison csv": "prodsys.views.comparison:csv_text",
    "comparison plot": "prodsys.views.plot:figure",
}
