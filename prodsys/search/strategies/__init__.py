"""The strategies, one module a family. Each is a plain function that names the containers it needs."""
