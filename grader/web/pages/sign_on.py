"""Signing in through the school's provider."""

from fastapi import APIRouter

router = APIRouter()
