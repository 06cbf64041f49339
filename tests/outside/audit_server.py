"""A server on the official Python SDK, for `toolfix audit` to read from outside."""

from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from pydantic import Field

server = MCPServer("weather")


@server.tool()
def forecast(
    city: Annotated[str, Field(description="The city's code.", pattern="^[A-Z]{3}$")],
    days: Annotated[int, Field(description="How far ahead.", ge=1, le=7)] = 1,
    unit: Literal["celsius", "fahrenheit"] = "celsius",
) -> str:
    """Get the forecast for a city."""
    return f"{city}: 20 degrees {unit} for {days} days"


server.run()
