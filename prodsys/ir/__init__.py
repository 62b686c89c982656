"""The intermediate representation: a checked production system as terms and effects over numbered finite cells."""
