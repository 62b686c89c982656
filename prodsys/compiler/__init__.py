"""From the typed model to code and to cases."""
