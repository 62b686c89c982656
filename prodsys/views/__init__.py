"""Results, states and traces as text, pictures and pages."""
