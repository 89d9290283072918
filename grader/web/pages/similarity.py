"""Pairs of submissions that are alike."""

from fastapi import APIRouter

router = APIRouter()
