def misbehave():
    class Mute(Exception):
        def __str__(self):
            raise self

    raise Mute
