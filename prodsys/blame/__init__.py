"""Failure analysis for backjumping. `stages` asks the questions, of terms that `residuals` has specialised."""
