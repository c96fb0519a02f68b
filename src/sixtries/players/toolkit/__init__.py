"""What the levels that call tools share: tools, calling styles and memory."""
