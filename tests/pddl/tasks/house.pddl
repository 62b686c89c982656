; A robot tidies a house: types, constants, equality, disjunction, quantifiers, conditional effects and costs.
(define (domain house)
  (:requirements :adl :action-costs)
  (:types room thing - object box key - thing crate - box)
  (:constants hall - room)
  (:predicates (robot ?r - room) (in ?x - thing ?r - room) (held ?x - thing) (door ?a ?b - room) (lit ?r - room))
  (:functions (total-cost) - number (far ?a ?b - room) - number)
  (:action go
    :parameters (?a ?b - room)
    :precondition (and (robot ?a) (or (door ?a ?b) (door ?b ?a)) (not (= ?a ?b)))
    :effect (and (robot ?b) (not (robot ?a)) (increase (total-cost) (far ?a ?b))))
  (:action take
    :parameters (?x - thing ?r - room)
    :precondition (and (robot ?r) (in ?x ?r) (forall (?y - thing) (not (held ?y))))
    :effect (and (held ?x) (not (in ?x ?r)) (increase (total-cost) 1)))
  (:action put
    :parameters (?r - room)
    :precondition (and (robot ?r) (exists (?x - thing) (held ?x)))
    :effect (and (increase (total-cost) 1)
                 (forall (?x - thing) (when (held ?x) (and (in ?x ?r) (not (held ?x)))))))
  (:action light
    :parameters (?r - room)
    :precondition (robot ?r)
    :effect (and (lit ?r) (increase (total-cost) 1))))
