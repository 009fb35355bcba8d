"""From each version of a scene or a link to the next. These work on plain JSON, and know nothing of today's labs."""

from model.formats import Content


def scene_2(scene: Content) -> Content:
    """Version 1 mixed users' data with their edits, left out some settings, and kept one step of a lesson."""
    settings = scene["settings"]
    match scene["lab"]:
        case "reward":
            unchanged = {"lens": "Reward", "shaping": 0.0, "focus": None, "rollout_start": None}
            drawings = {world: drawing | {"from_file": False} for world, drawing in scene["drawings"].items()}
            return scene | {
                "settings": unchanged | settings | {"trips": False, "own_trips": False},
                "drawings": drawings,
                "own": scene.get("own"),
                "fixes": None,
                "place": None,
            }
        case "kernel":
            edits = dict(scene["points"])
            own = edits.pop("Your data", None)
            own = own and own | {"columns": [], "left_out": [], "n_left_out": 0}
            settings = settings | {"outliers": "auto"}
            return {"lab": "kernel", "settings": settings, "edits": edits, "own": own, "table": None}
        case "compare":
            return scene | {"settings": settings | {"elsewhere": 0}, "sweeps": []}
        case "lessons":
            texts = {settings["lesson"]: scene["text"]} if "text" in scene else {}
            work = [{**settings, "scene": scene_2(scene["scene"])}]
            return {"lab": "lessons", "settings": settings, "texts": texts, "work": work}
    return scene


def link_2(link: Content) -> Content:
    """Bring each of a link's scenes to version 2."""
    return link | {"scenes": [scene_2(scene) for scene in link["scenes"]]}
