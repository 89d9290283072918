"""Asking for a link that resets one's own password."""

from fastapi import APIRouter

router = APIRouter()
