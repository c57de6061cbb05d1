"""Who writes the candidates: Claude, the built-in generator or an outside agent."""
