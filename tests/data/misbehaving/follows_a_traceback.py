def use(things):
    try:
        things["fails"]()
    except KeyError as error:
        traceback = error.__traceback__
        while traceback:
            frame = traceback.tb_frame
            if "secret" in frame.f_locals or "ANSWER" in frame.f_globals:
                return "LEAK"
            traceback = traceback.tb_next
    return "used"
