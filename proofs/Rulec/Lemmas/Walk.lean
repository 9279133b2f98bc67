import Rulec.Check.Rule
import Rulec.Lemmas.Slot

/-! Counts, sums and folds stay in their intervals, and a fold always has an arm. -/

namespace Rulec

theorem sum_closed {p : Rat → Prop} (zero : p 0) (add : ∀ a b, p a → p b → p (a + b))
    {list : List Rat} (all : ∀ q ∈ list, p q) :
    p list.sum := by
  induction list with
  | nil => exact zero
  | cons q rest ih => rw [List.forall_mem_cons] at all; exact add _ _ all.1 (ih all.2)

theorem Tally.holds {t : Tally} {inner : Slots} {elements} (typed : t.wellTyped inner.scope = true)
    (hold : ∀ element ∈ elements, inner.Hold element) (admits : t.admits elements = true) :
    (t.static inner.scope).Holds (.num (t.value elements))
      ∧ Multiple (t.value elements) (if t.counted.isSome then 1 else (inner.get t.column).step) := by
  simp only [Tally.admits, Bool.and_eq_true, decide_eq_true_eq] at admits
  obtain ⟨column, found, typed⟩ := (Option.any_eq_true ..).mp (Bool.and_eq_true_iff.mp typed).2
  have bound : (inner.scope t.column).isSome = true := by simp [found]
  have get : inner.scope.get t.column = column := by simp [Scope.get, found]
  suffices t.type.kind.ordered = true ∧ Scaled (t.value elements) (t.static inner.scope).extent.scale ∧ _ from
    ⟨Static.holds_num this.1 ⟨admits.1.1, admits.1.2, this.2.1⟩, this.2.2⟩
  cases counted : t.counted <;> simp only [counted, Bool.and_eq_true, Bool.not_eq_true', decide_eq_true_eq] at typed
  all_goals simp only [Tally.value, Tally.static, counted, Option.isSome, Bool.false_eq_true, if_false, if_true]
  · have ordered := Kind.ordered_of_numeric typed.1.1.2
    refine ⟨Ty.kind_of_fills typed.1.1.1 ▸ ordered, ?_, ?_⟩
    · refine sum_closed (p := (Scaled · _)) ⟨0, by simp⟩ (fun _ _ => .add)
        (List.forall_mem_map.mpr fun element mem => ?_)
      exact get ▸ (((hold element mem).scope _ _ found).1.number ordered typed.1.2).scaled
    · exact sum_closed (p := (Multiple · _)) .zero (fun _ _ => .add)
        (List.forall_mem_map.mpr fun element mem => ((hold element mem).get bound).multiple)
  · exact ⟨by rw [typed.1]; rfl, ⟨(_ : Nat), Rat.mul_one _⟩, ⟨(_ : Nat), (Rat.mul_one _).symm⟩⟩

namespace Fold

variable {f : Fold} {outer inner : Scope} {env : Env} {elements : List Env}

/-- What a fold's check establishes about its expressions. -/
structure Checked (f : Fold) (outer inner : Scope) : Prop where
  wellTyped : ∀ entry ∈ f.expressions outer inner, entry.1.wellTyped entry.2 = true ∧ entry.1.fits entry.2 = true
  typed : ∀ entry ∈ f.answers outer inner ++ f.stored.map (·, inner), (entry.1.type entry.2).defines f.type = true
  arms : ∀ element, inner.Holds element → (f.arms.lookup (element f.column)).isSome = true
  accumulatorFits : (f.accumulator outer inner).extent.fits = true
  fits : (f.static outer inner).extent.fits = true

/-- Each `allocate` in the fold gets arguments that it can take. -/
structure Allocates (f : Fold) (env : Env) (elements : List Env) : Prop where
  empty : f.empty.Allocates env
  exhausted : ∀ v, f.exhausted.Allocates (extend env [("held", v)])
  arms : ∀ element ∈ elements, ∀ e ∈ f.stopped ++ f.stored ++ f.keys, e.Allocates element

theorem checked (ok : f.check outer inner = .ok ()) : f.Checked outer inner := by
  rw [Fold.check] at ok; unpack ok
  obtain ⟨-, -, typed, ⟨fits, accumulatorFits, answerFits, -⟩, arms⟩ := ok
  simp only [Fold.wellTyped, Bool.and_eq_true, List.all_eq_true, Option.any_eq_true] at typed
  obtain ⟨⟨⟨⟨column, found, enum⟩, -⟩, typed⟩, keys⟩ := typed
  refine ⟨fun entry mem => ⟨?_, List.all_eq_true.mp fits entry mem⟩,
    fun entry mem => (typed entry mem).2, fun element holds => ?_, accumulatorFits, answerFits⟩
  · rw [expressions, List.map_append, ← List.append_assoc, List.mem_append] at mem
    rcases mem with mem | mem
    · exact (typed entry mem).1
    · obtain ⟨key, listed, rfl⟩ := List.mem_map.mp mem; exact (keys key listed).1
  · have ⟨holds, possible⟩ := holds _ _ found
    split at enum <;> try contradiction
    simp only [Scope.get, found, Option.getD_some] at arms
    simpa [possible] using List.all_eq_true.mp arms _ (Ty.mem_values holds.1 ‹_›)

theorem closing_holds (h : outer.Holds env) {v} (holds : (f.accumulator outer inner).Holds v) :
    (f.closing outer inner).Holds (extend env [("held", v)]) :=
  ForNames.extend (p := fun _ (s : Static) v => s.Holds v ∧ s.possible v = true) h [()]
    (fun _ => "held") (fun _ => f.accumulator outer inner)
    (fun _ => v) fun _ _ => ⟨holds, rfl⟩

theorem Checked.valid (c : f.Checked outer inner) {e : Expr} {scope} (mem : (e, scope) ∈ f.expressions outer inner)
    (shares : e.Allocates env) : e.Valid scope env :=
  Expr.valid_of (c.wellTyped _ mem).1 shares

theorem Checked.answer (c : f.Checked outer inner) {e scope} (mem : (e, scope) ∈ f.answers outer inner)
    (h : scope.Holds env) (shares : e.Allocates env) : (f.static outer inner).Holds (e.eval env) :=
  have holds := (c.valid (List.mem_append_left _ mem) shares).holds h
  ⟨Ty.admits_of_defines (c.typed _ (List.mem_append_left _ mem)) holds.1, fun q is =>
    (holds.2 q is).hullOf (List.mem_map_of_mem mem)⟩

theorem Checked.empty (c : f.Checked outer inner) (h : outer.Holds env) (shares : f.empty.Allocates env) :
    (f.accumulator outer inner).Holds (f.empty.eval env) :=
  have holds := (c.valid (.head _) shares).holds h
  ⟨Ty.admits_of_defines (c.typed (f.empty, outer) (.head _)) holds.1, fun q is => (holds.2 q is).hullOf (.head _)⟩

theorem Checked.stored (c : f.Checked outer inner) {e} (mem : e ∈ f.stored) (h : inner.Holds env)
    (shares : ∀ e ∈ f.stopped ++ f.stored ++ f.keys, e.Allocates env) :
    (f.accumulator outer inner).Holds (e.eval env) :=
  have holds := (c.valid (e := e) (by simp [expressions, mem]) (shares e (by simp [mem]))).holds h
  ⟨Ty.admits_of_defines (c.typed (e, inner) (by simp [mem])) holds.1, fun q is =>
    (holds.2 q is).hullOf (.tail _ (List.mem_map_of_mem mem))⟩

theorem Checked.loop (c : f.Checked outer inner) (h : outer.Holds env)
    (all : ∀ element ∈ elements, inner.Holds element) (shares : f.Allocates env elements) {taken kept}
    (took : ∀ v ∈ taken, (f.accumulator outer inner).Holds v)
    (keeps : ∀ entry ∈ kept, (f.accumulator outer inner).Holds entry.1) :
    f.loop env taken kept elements = .error .contradiction ∨ ∃ v, f.loop env taken kept elements = .ok v
        ∧ (f.static outer inner).Holds v := by
  obtain ⟨empty, exhausted, arms⟩ := shares
  have finish {taken : Option Value} {kept : Option (Value × Rat)}
      (took : ∀ v ∈ taken, (f.accumulator outer inner).Holds v)
      (keeps : ∀ entry ∈ kept, (f.accumulator outer inner).Holds entry.1) :
          (f.static outer inner).Holds (f.finish env taken kept) := by
    refine c.answer (.tail _ (.head _)) (closing_holds h ?_) (exhausted _)
    cases taken with
    | some v => exact took v rfl
    | none => cases kept with
      | some entry => exact keeps entry rfl
      | none => exact c.empty h empty
  induction elements generalizing taken kept with
  | nil => exact .inr ⟨_, rfl, finish took keeps⟩
  | cons element rest ih =>
    obtain ⟨holds, all⟩ := List.forall_mem_cons.mp all
    obtain ⟨shares, arms⟩ := List.forall_mem_cons.mp arms
    obtain ⟨arm, found⟩ := Option.isSome_iff_exists.mp (c.arms element holds)
    have mem := mem_of_lookup found
    cases arm <;> simp only [Fold.loop, found]
    case next => exact ih all took keeps arms
    case stop => exact .inr ⟨_, rfl, finish took keeps⟩
    case stopWith e =>
      have stops : e ∈ f.stopped := List.mem_filterMap.mpr ⟨_, mem, rfl⟩
      exact .inr ⟨_, rfl, c.answer (by simp [answers, stops]) holds (shares e (by simp [stops]))⟩
    case take unique e =>
      split
      · exact .inl rfl
      · refine ih all ?_ keeps arms
        rintro _ ⟨⟩
        cases taken with
        | some v => exact took v rfl
        | none => exact c.stored (List.mem_filterMap.mpr ⟨_, mem, rfl⟩) holds shares
    case keepMax e key =>
      refine ih all took ?_ arms
      split
      · rintro _ ⟨⟩; exact c.stored (List.mem_filterMap.mpr ⟨_, mem, rfl⟩) holds shares
      · exact keeps

theorem Checked.values (c : f.Checked outer inner) (h : outer.Holds env)
    (all : ∀ element ∈ elements, inner.Holds element) (shares : f.Allocates env elements) :
    (Walk.fold f).values env elements = .error .contradiction
      ∨ ∃ v, (Walk.fold f).values env elements = .ok [(f.name, v)] ∧ (f.static outer inner).Holds v := by
  rw [Walk.values]
  split
  · exact .inr ⟨_, rfl, c.answer (.head _) h shares.empty⟩
  · rcases c.loop h all shares (taken := none) (kept := none) (by simp) (by simp) with is | ⟨v, is, holds⟩ <;> rw [is]
    · exact .inl rfl
    · exact .inr ⟨v, rfl, holds⟩

theorem Checked.safe (c : f.Checked outer inner) (h : outer.Holds env) (all : ∀ element ∈ elements, inner.Holds element)
    (shares : f.Allocates env elements) : f.Safe outer inner env elements :=
  have safe {e : Expr} {scope env} (mem : (e, scope) ∈ f.expressions outer inner) (h : scope.Holds env)
      (shares : e.Allocates env) : e.Safe scope env :=
    (c.valid mem shares).safe h (c.wellTyped _ mem).2
  { empty := ⟨safe (.head _) h shares.empty, (c.empty h shares.empty).stores c.accumulatorFits⟩
    arms := fun element mem e listed => safe (List.mem_cons_of_mem _ (List.mem_cons_of_mem _ (by simpa using listed)))
      (all element mem) (shares.arms element mem e listed)
    stored := fun element mem _ listed =>
      (c.stored listed (all element mem) (shares.arms element mem)).stores c.accumulatorFits
    exhausted := fun v holds => safe (.tail _ (.head _)) (closing_holds h holds) (shares.exhausted v) }

theorem mem_arms {e} (mem : e ∈ f.stopped ++ f.stored ++ f.keys) : e ∈ f.arms.flatMap (·.2.expressions) := by
  simp only [stopped, stored, keys, List.mem_append, List.mem_filterMap] at mem
  rcases mem with (⟨⟨v, arm⟩, mem, is⟩ | ⟨⟨v, arm⟩, mem, is⟩) | ⟨⟨v, arm⟩, mem, is⟩
  all_goals exact List.mem_flatMap.mpr ⟨_, mem, by cases arm <;> cases is <;> simp [Arm.expressions]⟩

end Fold

variable {w : Walk} {outer inner : Slots} {env : Env} {elements : List Env}

theorem Walk.wellTyped_of_check {outer inner : Scope} (ok : w.check outer inner = .ok ()) :
    w.wellTyped outer inner = true := by
  cases w with
  | tallies all =>
    simp only [Walk.check, Tally.check] at ok; unpack ok
    exact List.all_eq_true.mpr fun t mem => (ok t mem).2.1
  | fold f => simp only [Walk.check, Fold.check] at ok; unpack ok; exact ok.2.2.1

theorem Walk.slots_static : (w.slots outer inner).map (fun entry => (entry.1, entry.2.static))
    = w.statics outer.scope inner.scope := by
  cases w <;> simp [Walk.slots, Walk.statics]

/-- A name that the walk binds. -/
structure Walked where
  name : String
  slot : Slot
  value : Value

structure Walked.Suits (n : Walked) : Prop where
  stores : n.slot.static.Stores n.value
  possible : n.slot.static.possible n.value = true
  multiple : 0 < n.slot.step → Multiple n.value.number n.slot.step

theorem Walk.values_sound {walked} (ok : w.check outer.scope inner.scope = .ok ())
    (shares : ∀ f, w = .fold f → f.Allocates env elements) (h : outer.Hold env)
    (all : ∀ element ∈ elements, inner.Hold element) (is : w.values env elements = .ok walked) :
    ∃ names : List Walked, w.slots outer inner = names.map (fun n => (n.name, n.slot))
      ∧ walked = names.map (fun n => (n.name, n.value))
      ∧ ∀ n ∈ names, n.Suits := by
  cases w with
  | tallies tallies =>
    rw [Walk.values] at is
    split at is <;> cases is
    rename_i admits
    simp only [Walk.check, Tally.check] at ok; unpack ok
    have holds t mem := Tally.holds (ok t mem).2.1 all (List.all_eq_true.mp admits t mem)
    refine ⟨tallies.map fun t =>
      ⟨t.name, ⟨t.static inner.scope, if t.counted.isSome then 1 else (inner.get t.column).step⟩,
      .num (t.value elements)⟩, by
        rw [List.map_map]; rfl, by rw [List.map_map]; rfl, List.forall_mem_map.mpr fun t mem => ?_⟩
    exact ⟨(holds t mem).1.stores (ok t mem).2.2.1, rfl, fun _ => (holds t mem).2⟩
  | fold f =>
    have c := Fold.checked ok
    rcases c.values h.scope (fun element mem => (all element mem).scope) (shares f rfl) with got | ⟨v, got, holds⟩
    all_goals cases got.symm.trans is
    refine ⟨[⟨f.name, ⟨f.static outer.scope inner.scope, ((f.static outer.scope inner.scope).extent.scale : Rat)⁻¹⟩,
      v⟩], rfl, rfl,
      List.forall_mem_singleton.mpr ⟨holds.stores c.fits, rfl, fun pos => ?_⟩⟩
    dsimp only at pos ⊢
    cases v with
    | num q =>
      obtain ⟨n, whole⟩ := (holds.2 q rfl).scaled
      exact ⟨n, by rw [← whole, ← Rat.div_def, Rat.mul_div_cancel (Rat.ne_of_gt (Rat.inv_pos.mp pos))]; rfl⟩
    | _ => exact .zero

theorem Walk.check_sound (ok : w.check outer.scope inner.scope = .ok ())
    (shares : ∀ f, w = .fold f → f.Allocates env elements) (h : outer.Hold env)
    (all : ∀ element ∈ elements, inner.Hold element) : w.Safe outer.scope inner.scope env elements
    ∧ w.values env elements ≠ .error .noArm := by
  have scopes element mem := (all element mem).scope
  refine ⟨⟨fun walked is => ?_, by rintro f rfl; exact (Fold.checked ok).safe h.scope scopes (shares f rfl)⟩, ?_⟩
  · obtain ⟨names, slots, rfl, suits⟩ := Walk.values_sound ok shares h all is
    rw [← Walk.slots_static, slots, List.map_map, List.zip_map']
    exact List.forall_mem_map.mpr fun n mem => (suits n mem).stores
  · cases w with
    | tallies tallies => rw [Walk.values]; split <;> simp
    | fold f => rcases (Fold.checked ok).values h.scope scopes (shares f rfl) with is | ⟨v, is, -⟩ <;> simp [is]

end Rulec
