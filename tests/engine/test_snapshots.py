import gc
import weakref

from dialog_manager import DialogManager


def test_a_table_is_let_go_with_its_manager_after_a_comparison():
    manager = DialogManager.load()
    session, table = manager.session(), weakref.ref(manager.setup.domain)
    session.act("inform(type=hotel,stars=5,pricerange=expensive)")
    assert session.say("anything cheaper?").heard[0].acts[0].items[0].slot == "pricerange"
    del manager, session
    gc.collect()
    assert table() is None
