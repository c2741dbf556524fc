"""An endpoint. Start it with: uvicorn --app-dir examples with_fastapi:app"""

from typing import Annotated

from fastapi import Body, FastAPI

from surnamer import Predictor

app = FastAPI()
predictor = Predictor()  # one for the process: requests on any thread can share it


# POST, so that names stay out of the access log.
@app.post("/predict")
def predict(
    surnames: Annotated[list[str | None], Body(max_length=1000)],
    k: Annotated[int, Body(ge=1, le=20)] = 3,
):
    return [[answer._asdict() for answer in predictor.predict(name, k)] for name in surnames]
