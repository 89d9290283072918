"""Mailing invitations, and what became of a course's mail."""

from fastapi import APIRouter

router = APIRouter()
