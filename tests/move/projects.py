from tests.check.driving import inwards


def read(shop, path):
    return (shop.root / path).read_bytes().decode()


def moved(shop, *arguments):
    done = inwards(shop, "move", *arguments)
    assert done.code == 0, done.err
    return done.out


def refused(shop, *arguments):
    before = shop.files()
    done = inwards(shop, "move", *arguments)
    assert (done.code, shop.files()) == (1, before), done
    return done.err
