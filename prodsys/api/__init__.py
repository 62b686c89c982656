"""The signatures of the public functions. Their work is done in `solving`. Import them from `prodsys` itself."""
