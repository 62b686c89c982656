"""What the commands do, as functions that return frozen results. Import them from `prodsys` itself."""
