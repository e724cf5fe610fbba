"""Anthropic's and OpenAI's computer-use tools, each on its own SDK."""
