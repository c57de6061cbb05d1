"""What the graph cannot tell, read from the task's text. Nothing here runs it."""
