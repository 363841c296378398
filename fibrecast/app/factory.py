"""Construction of the FastAPI application."""

import pkgutil
from importlib import import_module
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.routing import APIRoute
from fastapi_offline import FastAPIOffline

from fibrecast import __version__
from fibrecast.app import routes
from fibrecast.app.error_handlers import EXCEPTION_HANDLERS
from fibrecast.app.middleware import ServiceMiddleware
from fibrecast.app.routes import health, operations, predictions, static
from fibrecast.app.routing import describe_errors
from fibrecast.app.runtime.service import Service
from fibrecast.app.security import require_api_key
from fibrecast.app.settings import Settings

DESCRIPTION = (
    "Residual flexural strengths of steel-fibre concrete (`sfrc`), and the strength and strain of "
    "FRP-confined concrete (`frp`). A field's name ends in its unit, strains are plain ratios, and "
    "no value is converted. An estimate helps to choose what to test; it replaces no test."
)
# These need no API key: health checks, and files that are the same in every installation.
PUBLIC_ROUTERS = (health.router, static.router)


def create_app(settings: Settings, metrics_directory: Path | None = None) -> FastAPI:
    """Return the application. Workers that share `metrics_directory` report summed metrics."""
    service = Service(settings, metrics_directory)
    app = FastAPIOffline(
        title="fibrecast",
        version=__version__,
        description=DESCRIPTION,
        lifespan=service.run_lifespan,
        exception_handlers=EXCEPTION_HANDLERS,
        responses=describe_errors(400, 403),
        redirect_slashes=False,
        separate_input_output_schemas=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "operation_spans": False},
        redoc_url=None,
        static_url="/docs/assets",
        # By default Swagger UI sends the document's URL to a validator on the internet.
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
    )
    app.state.service = service
    app.add_middleware(ServiceMiddleware, service=service)
    _include_routers(app, settings)
    static.mount_page(app)
    return app


def _include_routers(app: FastAPI, settings: Settings) -> None:
    """Include the `router` of every module in `routes`, then the generic operation routes."""
    modules = [
        import_module(module.name)
        for module in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}.")
    ]
    routers = [module.router for module in modules if hasattr(module, "router")]
    # FastAPI prepares and tries routers in order, so the latency-critical ones come first.
    routers.sort(key=lambda router: router not in (health.router, predictions.router))
    paths = {
        route.path for router in routers for route in router.routes if isinstance(route, APIRoute)
    }
    for router in *routers, operations.create_operation_router(excluded_paths=paths):
        requires_key = settings.api_key is not None and router not in PUBLIC_ROUTERS
        is_single = router is predictions.router
        app.include_router(
            router,
            dependencies=[Depends(require_api_key)] if requires_key else [],
            responses=describe_errors(401) if requires_key else {},
            max_body_size=settings.max_prediction_bytes if is_single else settings.max_body_bytes,
        )
