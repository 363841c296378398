"""The ASGI application, configured from the environment: `uvicorn fibrecast.app.main:app`."""

from fibrecast.app.factory import create_app
from fibrecast.app.settings import load_settings

app = create_app(load_settings())
