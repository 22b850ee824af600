repositories: handbook
