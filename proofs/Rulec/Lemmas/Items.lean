import Rulec.Check.Item
import Rulec.Lemmas.Definition
import Rulec.Lemmas.RowSet

/-! Inputs, fields and items each extend the model so that the call still satisfies it. -/

namespace Rulec

variable {slots slots' : Slots} {env : Env} {σ : Assignment} {m m' : Model} {P : Assignment → Prop}

theorem Decl.holds {d : Decl} {v} (admits : d.admits v = true) (pos : 0 < d.step) : d.slot.Holds v := by
  cases v with
  | num q =>
    simp only [Decl.admits, Bool.and_eq_true, decide_eq_true_eq] at admits
    have multiple := Multiple.of_test admits.2
    exact ⟨Static.holds_num admits.1.1.1 ⟨admits.1.1.2, admits.1.2, (Scaled.den _).multiple multiple⟩, pos, multiple⟩
  | _ => exact ⟨⟨admits, by rintro _ ⟨⟩⟩, pos, .zero⟩

theorem Slots.scope_declare (slots : Slots) (decls : List Decl) :
    (slots.add (declSlots decls)).scope = slots.scope.declare decls := by
  rw [Slots.scope_add, declSlots, List.map_map]; rfl

variable [Strings]

theorem State.declare {ι} (state : State slots m env P) (items : List ι) (name : ι → String)
    (slot : ι → Slot) (value : ι → Value)
    (ok : m.declareSlots (items.map fun i => (name i, slot i)) = .ok m')
    (new : ∀ i ∈ items, 0 < (slot i).step → (slot i).Holds (value i) ∧ (slot i).static.possible (value i) = true) :
    State (slots.add (items.map fun i => (name i, slot i))) m' (extend env (items.map fun i => (name i, value i)))
      fun σ => P σ ∧ ∀ i ∈ items, σ (name i) = (slot i).code (value i) := by
  rw [Model.declareSlots, List.map_map] at ok; unpack ok
  have new i mem := new i mem (ok.1 _ (List.mem_map_of_mem mem))
  refine State.bind state.hold items name slot value new ((state.sat.declareAll ok.2 (fun i => (slot i).code (value i))
    fun i mem σ _ (is : σ (name i) = _) => Variable.holds_plain (is ▸ (new i mem).1.mem_domain)).mono ?_)
  exact fun σ known => ⟨⟨⟨known.1.1, known.2⟩, known.1.2⟩, known.2⟩

theorem Item.check_static {item : Item} {ev known bound} (ok : item.check ev known slots m = .ok (bound, m')) :
    item.wellTyped slots.scope = true ∧ (slots.add bound).scope = slots.scope.add (item.statics slots.scope) := by
  rw [Slots.scope_add]
  cases item with
  | define d =>
    rw [Item.check, Definition.check] at ok; unpack ok
    obtain ⟨-, typed, -, -, -, _, -, -, -, rfl, -⟩ := ok
    exact ⟨typed, rfl⟩
  | set s =>
    rw [Item.check, RowSet.check] at ok; unpack ok
    obtain ⟨typed, -, -, -, _, -, _, -, _, -, -, rfl, -⟩ := ok
    exact ⟨List.all_eq_true.mpr fun row mem => (typed row mem).2.1, by
      rw [RowSet.columns, List.map_map, List.map_map]; rfl⟩

theorem Item.add_static {item : Item} {ev known} (ok : item.add ev known slots m = .ok (slots', m')) :
    item.wellTyped slots.scope = true ∧ slots'.scope = slots.scope.add (item.statics slots.scope) := by
  rw [Item.add] at ok; unpack ok
  obtain ⟨⟨bound, model⟩, ok, -, rfl, -⟩ := ok
  exact Item.check_static ok

/-- What the checks establish about one run of one item. -/
structure Visit.Checked (visit : Visit) (ev : Evidence) (scope : Scope) : Prop where
  rows : visit.rows = visit.item.matching visit.env
  holds : scope.Holds visit.env
  safe : visit.item.Safe scope visit.env
  decided : ∀ set, visit.item = .set set → set.Decides ev visit.rows

theorem Item.check_sound {item : Item} {ev known bound} (state : State slots m env P)
    (lemmas : ∀ σ, slots.Coded env σ → Facts.Hold known σ) (ok : item.check ev known slots m = .ok (bound, m')) :
    State (slots.add bound) m' (extend env (item.values env (item.matching env))) P
      ∧ item.Safe slots.scope env ∧ ∀ set, item = .set set → set.Decides ev (item.matching env) := by
  cases item with
  | define d =>
    rw [Item.check] at ok
    have sound := Definition.check_sound state lemmas ok; exact ⟨sound.1, sound.2, by rintro _ ⟨⟩⟩
  | set s =>
    rw [Item.check] at ok
    have sound := RowSet.check_sound state ok; exact ⟨sound.1, sound.2.1, by rintro _ ⟨⟩; exact sound.2.2⟩

omit [Strings] in
theorem Visit.refuses_eq {item : Item} {rows} : Visit.refuses ⟨item, env, rows⟩
    = (item.isCondition && extend env (item.values env rows) item.title ≠ .bool true) := by
  cases item <;> simp [Visit.refuses, Item.isCondition, Item.values, Item.title, extend]

theorem Item.assume_sound {item : Item} {ev known bound rows} (ok : item.check ev known slots m = .ok (bound, m'))
    (state : State (slots.add bound) m' (extend env (item.values env rows)) P)
    (passes : Visit.refuses ⟨item, env, rows⟩ = false) :
    State (slots.add bound) (item.assume (slots.add bound) m') (extend env (item.values env rows)) P := by
  rw [Item.assume]
  split <;> rename_i constraint
  · have named : ((slots.add bound).scope item.title).isSome = true := by
      rw [(Item.check_static ok).2]
      cases item <;> simp_all [Item.isCondition, Item.statics, Item.title, Scope.add, extend]
    have value : extend env (item.values env rows) item.title = .bool true := by
      simpa [Visit.refuses_eq, constraint] using passes
    refine ⟨state.hold, state.sat.assume fun σ known => Cmp.eq_facts ?_⟩
    rw [Form.eval_var, Form.eval_const, Rat.mul_one, known.2.get named, value]
  · exact state

/-- The item is checked. If it does not refuse the call, the model still has its values. -/
theorem Item.add_sound {item : Item} {ev known} (state : State slots m env P)
    (lemmas : ∀ σ, slots.Coded env σ → Facts.Hold known σ) (ok : item.add ev known slots m = .ok (slots', m')) :
    Visit.Checked ⟨item, env, item.matching env⟩ ev slots.scope
      ∧ (Visit.refuses ⟨item, env, item.matching env⟩ = false →
        State slots' m' (Visit.after ⟨item, env, item.matching env⟩) P) := by
  rw [Item.add] at ok; unpack ok
  obtain ⟨⟨bound, model⟩, ok, -, rfl, rfl⟩ := ok
  obtain ⟨next, safe, decides⟩ := Item.check_sound state lemmas ok
  exact ⟨⟨rfl, state.hold.scope, safe, decides⟩, Item.assume_sound ok next⟩

omit [Strings] in
theorem Visit.after_other {visit : Visit} {x} (out : x ∉ visit.item.names) : visit.after x = visit.env x := by
  refine extend_other fun mem => out ?_
  obtain ⟨_ | s, env, _ | _⟩ := visit <;> simp_all [Item.values, Item.names]

theorem State.mono {Q : Assignment → Prop} (state : State slots m env P) (f : ∀ σ, P σ → Q σ) : State slots m env Q :=
  ⟨state.hold, state.sat.mono fun σ known => ⟨f σ known.1, known.2⟩⟩

end Rulec
