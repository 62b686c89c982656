"""What the public functions return. Import these classes from `prodsys` itself."""
